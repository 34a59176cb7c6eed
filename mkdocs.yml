site_name: matchproof
site_description: Rankings of game-playing policies that you can check in your own browser
docs_dir: site/docs
site_dir: build/site

extra:
  matchproof:
    lead: volleyball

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

extra_javascript: [copy-buttons.js]

markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

nav:
  - index.md
  - Manual:
      - Tutorial:
          - manual/tutorial/first-site.md
          - manual/tutorial/notebook.md
      - 'Guides: bring players and games':
          - manual/guides/export.md
          - manual/guides/onnx.md
          - manual/guides/players.md
          - manual/guides/agents.md
          - manual/guides/search.md
          - manual/guides/your-own-game.md
          - manual/guides/jax.md
      - 'Guides: standard benchmarks':
          - manual/guides/mujoco.md
          - manual/guides/box2d.md
          - manual/guides/atari.md
          - manual/guides/minigrid.md
          - manual/guides/foraging.md
      - 'Guides: measure':
          - manual/guides/studies.md
          - manual/guides/league.md
          - manual/guides/seatings.md
          - manual/guides/suites.md
          - manual/guides/import.md
      - 'Guides: share and check':
          - manual/guides/publish.md
          - manual/guides/site.md
          - manual/guides/watching.md
          - manual/guides/verify.md
      - 'Guides: decide what ships':
          - manual/guides/promotion.md
          - manual/guides/benches.md
          - manual/guides/panels.md
          - manual/guides/seeds.md
      - How it works:
          - manual/how/statistics.md
          - manual/how/performance.md
          - manual/how/developing.md
      - Reference:
          - manual/reference/glossary.md
          - manual/reference/commands.md
          - manual/reference/live-objects.md
          - manual/reference/agents.md
          - manual/reference/confinement.md
          - manual/reference/formats.md
      - 'Reference: built-in games':
          - manual/reference/games/volleyball.md
          - manual/reference/games/connect-four.md
          - manual/reference/games/battler.md
          - manual/reference/games/drop7.md
          - manual/reference/games/orchard.md
