"""Members' imports and Zotero libraries."""
