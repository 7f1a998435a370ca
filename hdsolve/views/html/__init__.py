"""The HTML pieces that the report and the notebook share: data for templates, and the templates."""
