#pragma once

#include <future>
#include <map>
#include <mutex>

namespace ulplab::fit {

// Caches the results of a pure function. Each is computed once, however many threads ask for it.
template <class Key, class Value>
class Memo {
 public:
  template <class Make>
  std::shared_future<Value> find(const Key& key, Make make) {
    const std::scoped_lock lock(mutex_);
    if (answers_.size() >= kMostAnswers) answers_.clear();
    std::shared_future<Value>& answer = answers_[key];
    if (!answer.valid()) answer = std::async(std::launch::deferred, std::move(make));
    return answer;
  }

 private:
  static constexpr size_t kMostAnswers = 65536;

  std::mutex mutex_;
  std::map<Key, std::shared_future<Value>> answers_;
};

}  // namespace ulplab::fit
