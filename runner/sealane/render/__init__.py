"""Views of a lane's status: terminal, HTML, Markdown, JUnit and tables. They only print."""
