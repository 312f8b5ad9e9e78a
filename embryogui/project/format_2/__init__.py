"""The step from format 1 to format 2. It works on plain JSON, since the classes of today will change again."""
