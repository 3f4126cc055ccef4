-- The chapters use plain Markdown, so that they also read well in JupyterLab and on GitHub. This gives two of their
-- conventions a better form on the site.

local SOLUTION_LEVEL = 4

local function is_solution(block)
  return block.t == "Header" and block.level == SOLUTION_LEVEL and pandoc.utils.stringify(block) == "Solution"
end

local function is_caption(block)
  local first = block.t == "Para" and block.content[1]
  return first and first.t == "Strong" and pandoc.utils.stringify(first):match("^Figure %d+%.$")
end

-- Everything from a "Solution" heading to the next heading folds away.
local function fold_solutions(blocks)
  local folded, inside = pandoc.Blocks({}), false
  for _, block in ipairs(blocks) do
    if inside and block.t == "Header" then
      folded:insert(pandoc.RawBlock("html", "</details>"))
      inside = false
    end
    if is_solution(block) then
      folded:insert(pandoc.RawBlock("html", '<details class="solution"><summary>Solution</summary>'))
      inside = true
    else
      folded:insert(block)
    end
  end
  if inside then
    folded:insert(pandoc.RawBlock("html", "</details>"))
  end
  return folded
end

-- A paragraph that begins "Figure 1." is the caption of the picture above it, and its text for a screen reader.
local function attach_captions(blocks)
  for place, block in ipairs(blocks) do
    if is_caption(block) then
      local function describe(image)
        image.attributes["alt"] = pandoc.utils.stringify(block)
        return image
      end
      blocks[place - 1] = blocks[place - 1]:walk({ Image = describe })
      blocks[place] = pandoc.Div(block, { class = "chapter-caption" })
    end
  end
  return blocks
end

function Pandoc(document)
  if quarto.doc.is_format("html") then
    document.blocks = fold_solutions(attach_captions(document.blocks))
  end
  return document
end
