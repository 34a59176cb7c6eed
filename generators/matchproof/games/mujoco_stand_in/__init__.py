"""Stands in for the `mujoco` package in a browser, on top of MuJoCo's own WebAssembly build."""
