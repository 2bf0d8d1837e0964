"""Adapt a design to another canvas. `pages.resize_page` is the top, and docs/resize.md explains the method."""
