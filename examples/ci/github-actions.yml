name: Kernels
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"  # the Python that the wheel was built for
      - name: Install ulplab
        env:
          WHEEL: ${{ vars.ULPLAB_WHEEL }}  # the URL of your wheel, or its path in the repository
        run: pip install "${WHEEL:?Set the repository variable ULPLAB_WHEEL}"
      - name: Check the kernels
        shell: bash  # this sets pipefail, so that a failed check fails the job
        run: |
          ulplab check checks.toml --baseline baseline.toml --junit ulplab.xml --format md |
            tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: ulplab-junit
          path: ulplab.xml
