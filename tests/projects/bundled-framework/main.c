void framework_report(void);

int main(void) { framework_report(); }
