# After each merge, plays the matches that are new, commits the evidence and publishes the site.
# To close the board, choose "Run workflow" on the Actions tab, and tick the box.
name: Leaderboard

on:
  push:
  workflow_dispatch:
    inputs:
      close:
        description: Close the board, and play everyone again with new seeds
        type: boolean
        default: false

permissions: {}

# Each run builds on the evidence that the one before it committed.
concurrency: leaderboard-${{ github.ref }}

jobs:
  # This job runs entries, so its token can only read, and is not kept on the disk.
  play:
    if: github.ref_type == 'branch' && github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          # The branch as it is now, with any evidence that was committed while this run waited.
          ref: ${{ github.ref_name }}
          lfs: true
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "@PYTHON@"
      - name: Install
        env:
          # Where pip gets matchproof, which is not on PyPI: git+https://…, or a wheel's URL or path.
          SOURCE: ${{ vars.MATCHPROOF_SOURCE@KNOWN_SOURCE@ }}
        run: |
          pip install --requirement requirements.txt \
            "${SOURCE:?set the repository variable MATCHPROOF_SOURCE, as README.md says}"
      - name: Play the new matches
        if: ${{ !inputs.close }}
        run: matchproof run evidence/main --extend
      - name: Close the board
        if: ${{ inputs.close }}
        run: matchproof close evidence/main
      - name: Verify
        # Auditing every decision would cost as much as playing every match again.
        run: matchproof verify . --trust-game-code --depth replay --allow-chance
      - name: Build
        run: matchproof build --out build/site
      - uses: actions/upload-artifact@v7
        with:
          name: evidence
          path: evidence
          retention-days: 7
      - uses: actions/upload-pages-artifact@v5
        with:
          path: build/site

  # This job can write, so it runs no entry, and no Python at all.
  publish:
    needs: play
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.ref_name }}
      - uses: actions/download-artifact@v8
        with:
          name: evidence
          path: ${{ runner.temp }}/played
      - name: Commit the evidence
        run: |
          git rm -r --quiet evidence/main
          mkdir -p evidence
          cp -r "$RUNNER_TEMP/played/main" "$RUNNER_TEMP/played/ledger.jsonl" evidence/
          # The rules and any code beside them are the branch's, whatever the other job sent.
          find evidence/main -name '*.py' -delete
          git ls-tree -r -z --name-only HEAD evidence/main |
            grep -z -E '(/study\.toml|\.py)$' | xargs -0 git checkout --quiet HEAD --
          git add evidence
          if ! git diff --cached --quiet; then
            git config user.name "github-actions[bot]"
            git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
            git commit --quiet --message "Update the standings"
            git pull --quiet --rebase
            git push --quiet
          fi
      - id: deploy
        uses: actions/deploy-pages@v5
