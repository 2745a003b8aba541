"""Serves the website, its API and the stream overlay: a thin edge over the jobs, in a process of its own."""
