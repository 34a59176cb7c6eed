# Tries the entry in a pull request. It has no secrets, and its token can only read.
# GitHub takes this file from the pull request, so never merge one that changes .github/.
name: Entry

on: pull_request

permissions:
  contents: read

concurrency:
  group: entry-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  try:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
          lfs: true
          persist-credentials: false
      - name: Take the rules and the packages from the base branch
        # HEAD is the pull request, merged into the base branch, which is its first parent.
        run: git checkout --quiet --force --detach HEAD^1
      - uses: actions/setup-python@v7
        with:
          python-version: "@PYTHON@"
      - name: Install
        env:
          # Where pip gets matchproof. A pull request from a fork may not see the repository's
          # variables, so if no address follows the variable here, write one in its place.
          SOURCE: ${{ vars.MATCHPROOF_SOURCE@KNOWN_SOURCE@ }}
        run: |
          pip install --requirement requirements.txt \
            "${SOURCE:?set the repository variable MATCHPROOF_SOURCE, as README.md says}"
      - name: Try the entry
        shell: bash
        env:
          AUTHOR: ${{ github.event.pull_request.user.login }}
        run: |
          matchproof try --commit "$GITHUB_SHA" --author "$AUTHOR" --format markdown |
            tee --append "$GITHUB_STEP_SUMMARY"
