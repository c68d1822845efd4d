"""The Jinja templates, styles and script, installed as `reportgen.templates`."""
