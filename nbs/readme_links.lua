-- README.md is made from nbs/index.ipynb and lives one folder up, so its relative links need "nbs/" in front.
-- The site holds nbs/ alone, so there a link to a file outside it becomes plain text.
function Link(link)
  if link.target:match("^%a+:") or link.target:match("^#") then
    return link
  elseif quarto.doc.is_format("gfm") then
    link.target = ("nbs/" .. link.target):gsub("^nbs/%.%./", "")
    return link
  elseif link.target:match("^%.%./") and (link.target:match("%.md$") or link.target:match("%.cff$")) then
    return link.content
  end
end
