"""The referee, the compiled batch driver, and executors."""
