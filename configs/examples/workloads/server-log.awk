# Prints a made-up web server log. Its own generator makes it the same under every awk.
function random(limit) {
  seed = seed * 16807 % 2147483647
  return seed % limit
}

BEGIN {
  seed = 1
  split("GET GET GET POST PUT", methods, " ")
  split("index search cart images api/orders api/users help", pages, " ")
  for (line = 0; line < lines; line++) {
    client = random(200)
    method = methods[1 + random(5)]
    page = pages[1 + random(7)]
    item = random(5000)
    status = random(20) ? 200 : 404
    printf "%d 10.0.%d.%d %s /%s/%d %d %d\n", 1000000 + line * 3, client % 7, client, method, page,
      item, status, random(90000)
  }
}
