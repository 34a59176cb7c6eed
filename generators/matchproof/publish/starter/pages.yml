# Checks the evidence on every push, and publishes the site from the default branch if it holds.
# Under Settings > Pages, choose "GitHub Actions" as the source.
name: Pages

on: [push, workflow_dispatch]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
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
      - name: Verify
        run: matchproof verify . --trust-game-code --allow-chance
      - name: Build
        run: matchproof build --out build/site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: build/site

  deploy:
    needs: build
    if: github.ref_type == 'branch' && github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
