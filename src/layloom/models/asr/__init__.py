"""ASR (Jin et al. 2025): a graph network and a relation matrix that steer a language model."""
