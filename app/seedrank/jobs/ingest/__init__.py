"""Bringing results in, from the sites, from files and from organisers' corrections."""
