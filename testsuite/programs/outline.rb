# Builds outlines, writes them as JSON, reads them back and indexes their words.
require "json"

chooser = Random.new(1)
words = Array.new(3000) { |n| n.to_s(36) * (2 + n % 9) }
outline = lambda do |depth|
  { "title" => Array.new(8) { words[chooser.rand(words.size)] }.join(" "),
    "parts" => Array.new(depth.zero? ? 0 : 4) { outline.call(depth - 1) } }
end
index = Hash.new { |table, word| table[word] = [] }
visit = lambda do |node|
  node["title"].split.each { |word| index[word] << node["title"].upcase }
  node["parts"].each(&visit)
end
12.times { visit.call(JSON.parse(JSON.generate(outline.call(5)))) }
puts index.size, index.values.sum(&:size)
