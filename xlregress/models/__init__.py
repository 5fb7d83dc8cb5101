"""What the kinds of model share: the model table, terms, predictions, folds and validation."""
