"""The toolkit that pages are made with: tables, charts and blocks. It knows no kind of study."""
