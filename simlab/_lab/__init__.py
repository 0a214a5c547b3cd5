"""The workbench: a project folder, the answers that its page asks for, and two ways to serve that page."""
