// A `main` that a project shares between its suites. It runs no tests, so that its use shows.
int main() { return 7; }
