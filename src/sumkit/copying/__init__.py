"""Copy labels (Ge et al. 2023): which source tokens a model should copy for each summary token."""
