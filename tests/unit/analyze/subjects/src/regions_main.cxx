int Regions(int count);
void Small();
void OneLine();

int main(int count, char**) {
  Small();
  OneLine();
  return Regions(count);
}
