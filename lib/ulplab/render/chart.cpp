#include "ulplab/render/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ulplab/base/text.h"
#include "ulplab/render/table.h"

namespace ulplab::render {
namespace {

// Sizes in pixels. The viewer's font is not known, so text gets the room that a wide font needs.
constexpr double kMargin = 14;
constexpr double kLeft = 66;
constexpr double kRight = 24;
constexpr double kAreaHeight = 220;
constexpr double kLine = 16;
constexpr double kLetter = 6.7;
constexpr double kBoldLetter = 8;
constexpr double kStrip = 9;

// Red is kept for faults.
constexpr std::array<std::string_view, kMostSeries> kColours = {"#0b67b2", "#e08a00", "#00916e", "#a04fb8",
                                                                "#3db2e0", "#7a5230", "#8c9a00", "#444c56"};
constexpr std::string_view kRed = "#d1202f";
constexpr std::string_view kGrey = "#57606a";

// Marker outlines, centred on the origin. Their shapes differ, so that series that coincide can all be seen.
constexpr std::array<std::string_view, 4> kShapes = {"m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
                                                     "m-4.5-4.5h9v9h-9z", "m0-6l6 6l-6 6l-6-6z",
                                                     "m0-6.5l6 11h-12z"};
constexpr std::string_view kCross = "m-6-6l12 12m-12 0l12-12";

struct Box {
  double left;
  double top;
  double right;
  double bottom;

  bool meets(const Box& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }
};

double width_of(std::string_view text) { return static_cast<double>(columns_in(text)) * kLetter; }

// Wraps text into lines of at most `letters`, breaking after a space, a comma or a slash where possible.
std::vector<std::string> wrapped(std::string_view raw, double letters) {
  std::vector<std::string> lines(1);
  for (const char c : printable(raw)) {
    const bool starts_letter = columns_in({&c, 1}) == 1;
    if (starts_letter && static_cast<double>(columns_in(lines.back()) + 1) > letters) {
      const size_t space = lines.back().rfind(' ');
      const size_t gap = space != std::string::npos && 2 * space > lines.back().size()
                             ? space
                             : lines.back().find_last_of(" ,/");
      const size_t cut = gap == std::string::npos ? lines.back().size() : gap + 1;
      lines.push_back(lines.back().substr(cut));
      lines[lines.size() - 2].resize(cut);
    }
    lines.back() += c;
  }
  return lines;
}

std::string text_at(double x, double y, std::string_view text, std::string_view style = "") {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\"{}{}>{}</text>\n", x, y, style.empty() ? "" : " ", style,
                     markup_text(text));
}

// Ends an element whose start tag is still open, with a tooltip if there is one.
std::string with_tip(std::string_view element, std::string_view tip) {
  if (tip.empty()) return "/>\n";
  std::vector<std::string> lines = split(tip, "\n");
  for (std::string& line : lines) line = markup_text(line);
  return fmt::format("><title>{}</title></{}>\n", join(lines, "\n"), element);
}

std::string rectangle(const Box& box, std::string_view style, std::string_view tip = "") {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"{}{}{})", box.left, box.top,
                     box.right - box.left, box.bottom - box.top, style.empty() ? "" : " ", style,
                     with_tip("rect", tip));
}

std::string stroke(std::string_view path, std::string_view colour, std::string_view style = "",
                   std::string_view tip = "") {
  return fmt::format(R"(<path d="{}" fill="none" stroke="{}"{}{}{})", path, colour, style.empty() ? "" : " ",
                     style, with_tip("path", tip));
}

std::string filled(std::string_view colour) { return fmt::format(R"(fill="{}")", colour); }

std::string_view colour_of(const Series& series) {
  return series.kind == Series::Kind::front ? kGrey : kColours.at(series.colour % kColours.size());
}

std::string marker(const Series& series, double x, double y, bool faulty, std::string_view tip = "") {
  const std::string_view shape = kShapes.at(series.colour % kShapes.size());
  const std::string at = fmt::format("M{:.1f} {:.1f}", x, y);
  return (faulty ? stroke(at + std::string(kCross), kRed, R"(stroke-width="1.8")") : "") +
         stroke(at + std::string(shape), colour_of(series), R"(stroke-width="1.6" pointer-events="all")",
                tip);
}

constexpr std::string_view kDashed = R"(stroke-dasharray="5 4")";

// Writes lines below `top`, and moves it past them.
std::string small_print(std::string_view text, double width, double& top) {
  std::string out;
  for (const std::string& line : text.empty() ? Words() : wrapped(text, (width - 2 * kMargin) / 6))
    out += text_at(kMargin, top += 14, line, R"(font-size="11" )" + filled(kGrey));
  return out;
}

// Draws one chart from its top left corner.
class Painter {
 public:
  Painter(const Chart& chart, double width) : chart_(chart), width_(width) {
    for (const std::string& line : wrapped(chart.title, (width - 2 * kMargin) / kBoldLetter))
      out_ += text_at(kMargin, top_ += kLine, line, R"(font-size="13" font-weight="bold")");
    legend();
    top_ += 12;
    const double strips = top_;
    for (const Series& series : chart.series) top_ += series.faults.empty() ? 0 : kStrip + 2;
    area_ = {kLeft, top_, width - kRight, top_ + kAreaHeight};
    bottom_ = area_.bottom;
    for (const Dot& band : chart.bands)
      out_ += rectangle({x(band.x), area_.top, x(band.x_end), area_.bottom},
                        filled("#dfe3e8") + R"( class="band")");
    axes();
    for (const Series& series : chart.series) draw(series);
    for (const bool ringed : {true, false}) {
      for (const Series& series : chart.series) {
        for (const Dot& dot : series.dots) {
          if (dot.ringed == ringed) label(series, dot);
        }
      }
    }
    fault_strips(strips);
    out_ += "<g fill=\"none\" pointer-events=\"all\" class=\"bins\">\n";
    for (const Dot& tip : chart.tips)
      out_ += rectangle({x(tip.x), strips, x(tip.x_end), area_.bottom}, "", tip.tip);
    out_ += "</g>\n";
    bottom_ += 40;
    out_ += small_print(chart.note, width, bottom_);
  }

  const std::string& svg() const { return out_; }
  double height() const { return bottom_ + 12; }
  double area_top() const { return area_.top; }

 private:
  double x(double value) const { return area_.left + chart_.x.share(value) * (area_.right - area_.left); }
  double y(double value) const { return area_.bottom - chart_.y.share(value) * kAreaHeight; }

  bool is_in_view(const Rule& rule) const { return rule.at <= (rule.upright ? chart_.x : chart_.y).hi; }

  double middle_of(const Series& series, const Dot& dot) const {
    const bool spans = series.kind == Series::Kind::bins || series.kind == Series::Kind::bars;
    return spans ? (x(dot.x) + x(dot.x_end)) / 2 : x(dot.x);
  }

  template <class Swatch>
  void legend_entry(std::string_view name, Swatch swatch) {
    constexpr double kSwatch = 22;
    for (const std::string& line : wrapped(name, (width_ - 2 * kMargin - kSwatch) / kLetter)) {
      if (pen_ == 0 || pen_ + kSwatch + width_of(line) > width_ - kMargin) {
        pen_ = kMargin;
        top_ += kLine + 1;
      }
      out_ += swatch(pen_ + 8, top_ - 4) + text_at(pen_ + kSwatch - 2, top_, line);
      pen_ += kSwatch + width_of(line) + 16;
    }
  }

  void legend() {
    const auto block = [](std::string_view colour) {
      return [=](double at, double mid) {
        return rectangle({at - 6, mid - 5, at + 6, mid + 5}, filled(colour));
      };
    };
    const auto dash = [](std::string_view style) {
      return [=](double at, double mid) {
        return stroke(fmt::format("M{:.1f} {:.1f}h16", at - 8, mid), kGrey, style);
      };
    };
    bool strips = false;
    bool crosses = false;
    for (const Series& series : chart_.series) {
      strips = strips || !series.faults.empty();
      crosses =
          crosses || (series.kind != Series::Kind::bars && std::ranges::any_of(series.dots, &Dot::faulty));
      if (series.name.empty()) continue;
      if (series.kind == Series::Kind::front) {
        legend_entry(series.name, dash(""));
      } else if (series.kind == Series::Kind::bins || series.kind == Series::Kind::bars) {
        legend_entry(series.name + series.suffix, block(colour_of(series)));
      } else {
        legend_entry(series.name, [&](double at, double mid) { return marker(series, at, mid, false); });
      }
    }
    for (const Rule& rule : chart_.rules)
      legend_entry(rule.name + (is_in_view(rule) ? "" : " (off the chart)"), dash(kDashed));
    if (strips) legend_entry("faults", block(kRed));
    if (crosses) {
      legend_entry("has faults", [](double at, double mid) {
        return stroke(fmt::format("M{:.1f} {:.1f}{}", at, mid, kCross), kRed, R"(stroke-width="1.8")");
      });
    }
  }

  void axes() {
    const std::string small = fmt::format(R"(font-size="11" fill="{}" text-anchor=)", kGrey);
    std::string grid;
    double free_from = 0;
    const double room = (area_.right - area_.left) / static_cast<double>(chart_.x.ticks.size() + 1);
    const auto too_wide = [&](const Tick& tick) { return width_of(tick.text) > room; };
    const bool slanted = chart_.x.names && std::ranges::any_of(chart_.x.ticks, too_wide);
    for (const Tick& tick : chart_.x.ticks) {
      if (slanted) {
        out_ += text_at(x(tick.at) + 4, area_.bottom + 12, tick.text,
                        fmt::format(R"svg({}"end" transform="rotate(-45 {:.1f} {:.1f})")svg", small,
                                    x(tick.at) + 4, area_.bottom + 12));
        bottom_ = std::max(bottom_, area_.bottom + 0.7 * width_of(tick.text) - 8);
        continue;
      }
      if (x(tick.at) - width_of(tick.text) / 2 < free_from) continue;
      free_from = x(tick.at) + width_of(tick.text) / 2 + 2;
      if (!chart_.x.names) grid += fmt::format("M{:.1f} {:.1f}v{}", x(tick.at), area_.top, kAreaHeight + 4);
      out_ += text_at(x(tick.at), area_.bottom + 17, tick.text, small + R"("middle")");
    }
    for (const Tick& tick : chart_.y.ticks) {
      grid += fmt::format("M{:.1f} {:.1f}H{:.1f}", area_.left - 4, y(tick.at), area_.right);
      out_ += text_at(area_.left - 7, y(tick.at) + 4, tick.text, small + R"("end")");
    }
    out_ += stroke(grid, "#e4e7eb") + rectangle(area_, R"(fill="none" stroke="#aab1b9")");
    out_ += text_at((area_.left + area_.right) / 2, bottom_ + 35, chart_.x.title, R"(text-anchor="middle")");
    out_ += text_at(-(area_.top + area_.bottom) / 2, kMargin + 4, chart_.y.title,
                    R"svg(text-anchor="middle" transform="rotate(-90)")svg");
    for (const Rule& rule : chart_.rules) {
      if (!is_in_view(rule)) continue;
      out_ += stroke(rule.upright ? fmt::format("M{:.1f} {:.1f}V{:.1f}", x(rule.at), area_.top, area_.bottom)
                                  : fmt::format("M{:.1f} {:.1f}H{:.1f}", area_.left, y(rule.at), area_.right),
                     kGrey, kDashed);
    }
  }

  // Each run of bins is one outline, so that a spike narrower than a pixel still has a stroke.
  void outline(const Series& series) {
    std::string path;
    for (size_t i = 0; i < series.dots.size(); ++i) {
      const Dot& dot = series.dots[i];
      if (i == 0 || series.dots[i - 1].x_end != dot.x)
        path += fmt::format("M{:.1f} {:.1f}", x(dot.x), area_.bottom);
      path += fmt::format("V{:.1f}H{:.1f}", y(dot.y), x(dot.x_end));
      if (i + 1 == series.dots.size() || series.dots[i + 1].x != dot.x_end)
        path += fmt::format("V{:.1f}", area_.bottom);
    }
    out_ += fmt::format(
        "<path d=\"{0}\" fill=\"{1}\" fill-opacity=\"{2}\" stroke=\"{1}\" stroke-width=\"1.2\"/>\n", path,
        colour_of(series), chart_.series.size() == 1 ? 0.14 : 0.0);
  }

  void draw(const Series& series) {
    using enum Series::Kind;
    if (series.kind == bins) outline(series);
    std::string path;
    for (const Dot& dot : series.dots) {
      const double at = middle_of(series, dot);
      if (series.kind == bars) {
        out_ += rectangle({x(dot.x), y(dot.y), x(dot.x_end), area_.bottom},
                          filled(dot.faulty ? kRed : colour_of(series)), dot.tip);
      } else if (series.kind == line || series.kind == dots) {
        out_ += marker(series, at, y(dot.y), dot.faulty, dot.tip);
        taken_.push_back({at - 4, y(dot.y) - 4, at + 4, y(dot.y) + 4});
      }
      if (dot.ringed)
        out_ += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{}\" fill=\"none\" stroke=\"{}\"/>\n",
                            at, y(dot.y), series.kind == bins ? 4 : 9,
                            series.kind == bins ? colour_of(series) : "#1f2328");
      path += fmt::format(fmt::runtime(path.empty()           ? "M{:.1f} {:.1f}"
                                       : series.kind == front ? "H{:.1f}V{:.1f}"
                                                              : "L{:.1f} {:.1f}"),
                          at, y(dot.y));
    }
    if (series.kind == line || series.kind == front)
      out_ += stroke(path, colour_of(series), R"(stroke-width="1.4" pointer-events="none")");
  }

  bool is_free(const Box& box) const {
    const Box padded{box.left - 5, box.top, box.right + 5, box.bottom};
    return box.left >= area_.left && box.right <= area_.right + 2 && box.top >= area_.top - 10 &&
           box.bottom <= area_.bottom &&
           std::ranges::none_of(taken_, [&](const Box& other) { return other.meets(padded); });
  }

  void write_label(const Box& box, double at, std::string_view anchor, std::string_view text) {
    constexpr std::string_view kHalo =
        R"(stroke="#fff" stroke-width="3" paint-order="stroke" pointer-events="none")";
    taken_.push_back(box);
    out_ += text_at(at, box.bottom - 2, text,
                    fmt::format(R"(font-size="11" text-anchor="{}" {})", anchor, kHalo));
  }

  // Puts a label above a bar, or in the first place around a dot where it and its line cover nothing.
  void label(const Series& series, const Dot& dot) {
    if (dot.label.empty()) return;
    const double at = middle_of(series, dot);
    const double level = y(dot.y);
    const double width = width_of(dot.label) * 11 / 12;
    if (series.kind == Series::Kind::bars) {
      const Box box{at - width / 2 + 5, level - 14, at + width / 2 - 5, level - 2};
      if (is_free(box)) write_label(box, at, "middle", dot.label);
      return;
    }
    const Box near{at - 15, level - 8, at + 15, level + 8};
    const auto repeats = [&](const auto& other) {
      return other.first == dot.label && other.second.meets(near);
    };
    if (std::ranges::any_of(labelled_, repeats)) return;
    labelled_.emplace_back(dot.label, near);
    for (const double side : {1, -1}) {
      for (const double down : {-12, 16, -26, -40}) {
        const double start = at + 12 * side;
        const double end = start + width * side;
        const Box box{std::min(start, end), level + down - 7, std::max(start, end), level + down + 5};
        const Box line{at + 5 * side - 3, level + std::min(down, 5.0), at + 5 * side + 3,
                       level + std::max(down, -5.0)};
        const auto crosses = [&](const Box& other) { return other.meets(line); };
        if (!is_free(box) || std::ranges::any_of(written_, crosses)) continue;
        out_ += stroke(fmt::format("M{:.1f} {:.1f}l{} {}", at, level, 10 * side, down), kGrey,
                       R"(stroke-width="0.7" pointer-events="none")");
        taken_.push_back(line);
        written_.push_back(box);
        return write_label(box, start, side > 0 ? "start" : "end", dot.label);
      }
    }
  }

  void fault_strips(double top) {
    for (const Series& series : chart_.series) {
      if (series.faults.empty()) continue;
      out_ += rectangle({area_.left, top, area_.right, top + kStrip}, filled("#f4f5f7"));
      if (chart_.series.size() > 1)
        out_ += rectangle({area_.right + 5, top, area_.right + 15, top + kStrip}, filled(colour_of(series)));
      for (const Dot& fault : series.faults) {
        const double pad = std::max(0.0, 3 - (x(fault.x_end) - x(fault.x))) / 2;
        out_ += rectangle({x(fault.x) - pad, top, x(fault.x_end) + pad, top + kStrip},
                          filled(kRed) + R"( class="fault")", fault.tip);
      }
      top += kStrip + 2;
    }
  }

  const Chart& chart_;
  double width_;
  double top_ = 6;
  double pen_ = 0;  // the x of the next legend entry
  Box area_{};
  double bottom_ = 0;                                  // of all that is drawn
  std::vector<Box> taken_;                             // the room of markers, labels and their lines
  std::vector<Box> written_;                           // the room of the labels of dots
  std::vector<std::pair<std::string, Box>> labelled_;  // one label serves the dots that are close together
  std::string out_;
};

}  // namespace

Plot stacked(const std::vector<Plot>& plots) {
  Plot all;
  std::vector<std::string> titles;
  for (const Plot& plot : plots) {
    titles.push_back(plot.title);
    all.charts.insert(all.charts.end(), plot.charts.begin(), plot.charts.end());
    for (const auto lines : {&Plot::notes, &Plot::caveats}) {
      for (const std::string& line : plot.*lines) {
        if (!has_item(all.*lines, line)) (all.*lines).push_back(line);
      }
    }
  }
  all.title = join(titles, "; ");
  return all;
}

std::string svg_of(const Plot& plot, double width) {
  std::string body;
  double top = 0;
  for (size_t i = 0; i < plot.charts.size();) {
    const bool pair = !plot.charts[i].wide && i + 1 < plot.charts.size() && !plot.charts[i + 1].wide;
    std::vector<Painter> row;
    row.emplace_back(plot.charts[i], plot.charts[i].wide ? width : width / 2);
    if (pair) row.emplace_back(plot.charts[i + 1], width / 2);
    const double area_top = std::max(row.front().area_top(), row.back().area_top());
    for (size_t k = 0; k < row.size(); ++k)
      body += fmt::format("<g transform=\"translate({} {})\">\n{}</g>\n", static_cast<double>(k) * width / 2,
                          top + area_top - row[k].area_top(), row[k].svg());
    top += std::max(row.front().height(), row.back().height());
    i += row.size();
  }
  for (const Words& lines : {plot.notes, plot.caveats}) body += small_print(join(lines, " "), width, top);
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" "
      "role=\"img\" aria-label=\"{2}\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"12\" "
      "fill=\"#1f2328\">\n<rect width=\"{0}\" height=\"{1}\" fill=\"#fff\"/>\n{3}</svg>\n",
      width, top + 10, markup_text(plot.title), body);
}

}  // namespace ulplab::render
