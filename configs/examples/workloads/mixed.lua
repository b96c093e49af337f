-- Calls, tables, strings and arithmetic. Each part prints an exact result.

local seed = 1
local function random(limit)
  seed = (seed * 1103515245 + 12345) % 2147483648
  return seed // 256 % limit + 1
end

local function tree(depth)
  if depth == 0 then return {} end
  return { tree(depth - 1), tree(depth - 1) }
end

local function nodes(t)
  return t[1] and 1 + nodes(t[1]) + nodes(t[2]) or 1
end

local function trees()
  local total = 0
  for _ = 1, 60 do total = total + nodes(tree(13)) end
  return total
end

local function primes()
  local limit, composite, count = 2000000, {}, 0
  for n = 1, limit do composite[n] = false end
  for n = 2, limit do
    if not composite[n] then
      count = count + 1
      for multiple = n * n, limit, n do composite[multiple] = true end
    end
  end
  return count
end

local function words()
  local parts = {}
  for i = 1, 300000 do parts[i] = string.format("w%x", random(50000)) end
  local counts, distinct = {}, {}
  for word in table.concat(parts, " "):gmatch("%w+") do
    if not counts[word] then distinct[#distinct + 1] = word end
    counts[word] = (counts[word] or 0) + 1
  end
  table.sort(distinct)
  local hash = 0
  for _, word in ipairs(distinct) do hash = (hash * 31 + counts[word] * #word) % 1000000007 end
  return hash
end

local function mandelbrot()
  local size, inside = 500, 0
  for row = 1, size do
    for column = 1, size do
      local cx, cy, x, y, left = 2 * column / size - 1.5, 2 * row / size - 1, 0.0, 0.0, 100
      while left > 0 and x * x + y * y <= 4 do
        x, y, left = x * x - y * y + cx, 2 * x * y + cy, left - 1
      end
      if left == 0 then inside = inside + 1 end
    end
  end
  return inside
end

print("trees", trees())
print("primes", primes())
print("words", words())
print("mandelbrot", mandelbrot())
-- The language promises that NaN differs from itself, which fast-math may break.
local nan = 0.0 / 0.0
print("nan", nan ~= nan)
