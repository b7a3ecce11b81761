"""Papers from beyond the sources: OpenAlex, Semantic Scholar and ORCID."""
