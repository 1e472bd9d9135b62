-- Make up formulas, print and parse them, differentiate them and compile the result to closures.
-- Usage: lua algebra.lua SIZE

local size = assert(tonumber(arg[1]), "usage: algebra.lua SIZE")
local MODULUS = 1000003
local state = 1

local function below(limit)
    state = state * 48271 % 2147483647
    return state % limit
end

local function node(operator, left, right)
    return { operator = operator, left = left, right = right }
end

local function make_formula(depth)
    if depth == 0 or below(8) == 0 then
        return below(2) == 0 and "x" or tostring(below(1000))
    end
    local operator = below(2) == 0 and "+" or "*"
    return "(" .. make_formula(depth - 1) .. " " .. operator .. " " .. make_formula(depth - 1) .. ")"
end

local function parse(text)
    local tokens, position = {}, 0
    for token in text:gsub("[()]", " %0 "):gmatch("%S+") do
        tokens[#tokens + 1] = token
    end
    local function take()
        position = position + 1
        return tokens[position]
    end
    local function expression()
        local token = take()
        if token ~= "(" then
            return { value = tonumber(token) }
        end
        local left, operator, right = expression(), take(), expression()
        take()
        return node(operator, left, right)
    end
    return expression()
end

local function derive(tree)
    if not tree.operator then
        return { value = tree.value and 0 or 1 }
    elseif tree.operator == "+" then
        return node("+", derive(tree.left), derive(tree.right))
    end
    return node("+", node("*", derive(tree.left), tree.right), node("*", tree.left, derive(tree.right)))
end

local function compile(tree)
    if not tree.operator then
        local value = tree.value
        return function(x) return value or x end
    end
    local left, right = compile(tree.left), compile(tree.right)
    if tree.operator == "+" then
        return function(x) return (left(x) + right(x)) % MODULUS end
    end
    return function(x) return left(x) * right(x) % MODULUS end
end

local recent, digest = {}, 0
for count = 1, size * 40 do
    local text = make_formula(2 + below(6))
    local slope = derive(parse(text))
    digest = (digest * 31 + compile(slope)(count)) % MODULUS
    recent[1 + below(size * 10)] = { text = text, slope = slope }
end
print(string.format("%d formulas, digest %d", size * 40, digest))
