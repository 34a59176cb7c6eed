"""The Python that a page's Workers call, in Pyodide."""
