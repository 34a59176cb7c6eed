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

markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
