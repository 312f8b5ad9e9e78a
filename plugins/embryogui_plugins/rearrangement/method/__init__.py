"""The science of PGT-SR, with no Qt."""
