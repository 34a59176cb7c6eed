"""Reports, pages, the site build and the preview server."""
