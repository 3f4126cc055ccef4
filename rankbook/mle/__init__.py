"""Maximum likelihood: EM, the search, model selection and uncertainty."""
