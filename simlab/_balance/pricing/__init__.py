"""Point costs, fitted to sampled fights between forces of about equal price."""
