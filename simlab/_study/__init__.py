"""From a study file or dict to checked settings, and from those to the rows of a sweep."""
