"""The classifier, its encoders, the shallow models and the tokenizer's normaliser."""
