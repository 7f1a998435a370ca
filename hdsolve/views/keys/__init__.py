"""A tree as a key that people follow: numbered steps in Markdown, or a page to click through."""
