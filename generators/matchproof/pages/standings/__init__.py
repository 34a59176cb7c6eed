"""Rankings of two-seat results, as tables and pages."""
