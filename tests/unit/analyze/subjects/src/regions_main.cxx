int Regions(int count);

int main(int count, char**) { return Regions(count); }
