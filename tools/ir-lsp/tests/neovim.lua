-- An editing session in Neovim, through its own commands. `.ci/neovim` runs it, with a scratch folder.

local function await(what, condition)
  assert(vim.wait(20000, condition, 10), 'in vain: ' .. what)
  io.stdout:write('ok: ', what, '\n')
end

local function line(number)
  return vim.fn.getline(number)
end

local function go_to(number, text)
  vim.api.nvim_win_set_cursor(0, { number, (assert(line(number):find(text, 1, true))) })
end

local status
vim.lsp.config('ir-lsp', {
  on_exit = function(code)
    status = code
  end,
})

-- The name needs percent-encoding, and the file has Windows' line ends and characters of several bytes.
local path = arg[1] .. '/a ü #1.mlir'
vim.fn.writefile({
  'func.func @f(%value: i32) -> i32 {\r',
  '      %sum = arith.addi %value,%value : i32 // Doubled.\r',
  '  %r = demo.wrap "é𐐀" %sum\r',
  '  return %r : i32\r',
  '}\r',
  'demo.use %missing\r',
}, path)
vim.cmd('filetype on')
vim.cmd.edit(vim.fn.fnameescape(path))

await('a diagnostic on opening', function()
  local found = vim.diagnostic.get(0)
  return #found == 1 and found[1].lnum == 5 and found[1].message:find('`%missing` is not defined', 1, true)
end)
local client = assert(vim.lsp.get_clients({ name = 'ir-lsp' })[1])

go_to(3, '%sum')
vim.lsp.buf.definition()
await('a definition from a carried op, in a faulty file', function()
  return vim.deep_equal(vim.api.nvim_win_get_cursor(0), { 2, 6 })
end)

vim.lsp.buf.rename('twice')
await('a rename', function()
  return line(2):find('%twice =', 1, true) and line(3) == '  %r = demo.wrap "é𐐀" %twice'
end)

vim.cmd('6delete')
await('no diagnostics after an edit', function()
  return #vim.diagnostic.get(0) == 0
end)

vim.cmd('3substitute/%twice/%twcie/')
await('a diagnostic under the slip', function()
  local found = vim.diagnostic.get(0)[1]
  return found and line(3):sub(found.col + 1, found.end_col) == '%twcie'
end)
go_to(3, '%twcie')
vim.lsp.buf.code_action({ apply = true })
await('a quick fix', function()
  return line(3) == '  %r = demo.wrap "é𐐀" %twice'
end)

vim.lsp.buf.format({ timeout_ms = 20000 })
await('formatting', function()
  return line(2) == '  %twice = arith.addi %value, %value : i32 // Doubled.' and vim.fn.line('$') == 5
end)

await('colours', function()
  local token = (vim.lsp.semantic_tokens.get_at_pos(0, 1, 12) or {})[1]
  return token and token.type == 'keyword'
end)

go_to(4, '%r')
local completion = client:request_sync('textDocument/completion', vim.lsp.util.make_position_params(0, client.offset_encoding), 20000)
await('completion', function()
  return #completion.result == 3
end)

go_to(3, '%twice')
vim.lsp.buf.hover()
await('a hover', function()
  local window = vim.b.lsp_floating_preview
  return window and vim.list_contains(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, false), '%twice: i32')
end)

client:stop()
await('a shutdown with status 0', function()
  return status == 0
end)
