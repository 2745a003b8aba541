"""Installs the toolchain, compiles Stan programs, and runs child processes."""
