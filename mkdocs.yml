site_name: matchproof
site_description: Rankings of game-playing policies that you can check in your own browser
docs_dir: site/docs
site_dir: build/site

extra:
  matchproof:
    lead: volleyball-race

theme:
  name: material
  font: false
  logo: matchproof/icon.svg
  favicon: matchproof/icon.svg
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
  features: [navigation.tabs, navigation.sections, content.code.copy]

extra_css: [pages.css]
extra_javascript: [code-blocks.js]

hooks: [site/reference.py]

plugins:
  - search
  - mkdocstrings:
      enable_inventory: false
      handlers:
        python:
          paths: [generators]
          options:
            docstring_section_style: list
            docstring_options: { warn_missing_types: false }
            filters: ["!^_"]
            show_bases: false
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_signature: false
            show_source: false

markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

nav:
  - index.md
  - Manual:
      - manual/index.md
      - Tutorial:
          - manual/tutorial/first-site.md
          - manual/tutorial/notebook.md
      - Guides:
          - Bring players and games:
              - manual/guides/export.md
              - manual/guides/onnx.md
              - manual/guides/jax.md
              - manual/guides/players.md
              - manual/guides/agents.md
              - manual/guides/search.md
              - manual/guides/your-own-game.md
          - Standard benchmarks:
              - manual/guides/mujoco.md
              - manual/guides/box2d.md
              - manual/guides/atari.md
              - manual/guides/minigrid.md
              - manual/guides/foraging.md
          - Measure:
              - manual/guides/compare.md
              - manual/guides/studies.md
              - manual/guides/seatings.md
              - manual/guides/race.md
              - manual/guides/exploit.md
              - manual/guides/league.md
              - manual/guides/suites.md
              - manual/guides/import.md
          - Other people's entries:
              - manual/guides/class.md
              - manual/guides/leaderboard.md
          - Share and check:
              - manual/guides/publish.md
              - manual/guides/paper.md
              - manual/guides/watching.md
              - manual/guides/robots.md
              - manual/guides/site.md
              - manual/guides/verify.md
          - Decide what ships:
              - manual/guides/promotion.md
              - manual/guides/benches.md
              - manual/guides/panels.md
              - manual/guides/seeds.md
      - How it works:
          - manual/how/overview.md
          - manual/how/trust.md
          - manual/how/statistics.md
          - manual/how/error-rates.md
          - manual/how/performance.md
          - manual/how/developing.md
      - Reference:
          - manual/reference/glossary.md
          - manual/reference/commands.md
          - manual/reference/python.md
          - manual/reference/projects.md
          - manual/reference/formats.md
          - Players and games:
              - manual/reference/players.md
              - manual/reference/agents.md
              - manual/reference/confinement.md
              - manual/reference/entrants.md
              - manual/reference/export.md
              - manual/reference/onnx.md
              - manual/reference/search.md
              - manual/reference/your-own-game.md
              - manual/reference/live-objects.md
          - Studies:
              - manual/reference/studies.md
              - manual/reference/seatings.md
              - manual/reference/race.md
              - manual/reference/exploit.md
              - manual/reference/league.md
              - manual/reference/suites.md
              - manual/reference/import.md
              - manual/reference/promotion.md
              - manual/reference/benches.md
              - manual/reference/panels.md
              - manual/reference/seeds.md
          - Sites and checks:
              - manual/reference/publish.md
              - manual/reference/site.md
              - manual/reference/mujoco-in-a-browser.md
              - manual/reference/watching.md
              - manual/reference/robot-view.md
              - manual/reference/verify.md
          - Built-in games:
              - manual/reference/games/volleyball.md
              - manual/reference/games/connect-four.md
              - manual/reference/games/battler.md
              - manual/reference/games/drop7.md
              - manual/reference/games/orchard.md
