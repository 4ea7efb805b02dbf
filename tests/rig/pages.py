"""Pages that tests, the benchmark and the tour share."""

SIGN_UP = """<title>Sign up</title><h1>Sign up</h1>
<style>body { font: 16px sans-serif; margin: 2em } label { display: block; margin: .6em 0 }</style>
<form id=form>
<label>First name <input name=first></label><label>Last name <input name=last></label>
<label>Email <input name=email type=email></label><label>Phone <input name=phone type=tel></label>
<label>City <input name=city></label><label>About <textarea name=about></textarea></label>
<label>Country <select name=country><option>Chile<option>Kenya<option>Norway</select></label>
<label><input type=checkbox name=terms> I agree</label><button>Create account</button>
</form><p role=status id=said></p>
<script>form.onsubmit = async (event) => {
  event.preventDefault();
  const reply = await fetch("/accounts", { method: "POST", body: new URLSearchParams(new FormData(form)) });
  await reply.text();
  said.textContent = reply.ok ? `Welcome, ${form.first.value}` : "That failed";
};</script>"""


def table(rows):
    cells = "<td>{0}<td>Customer {0}<td>user{0}@example.com<td>{1}.{2:02}<td><button onclick='edit({0})'>Edit</button>"
    body = "".join("<tr>" + cells.format(n, n * 37 % 900, n % 100) for n in range(rows))
    return f"""<title>Orders</title><h1>Orders</h1><table><tr><th>Id<th>Name<th>Email<th>Total<th>Action{body}</table>
    <p role=status id=said></p><script>function edit(n) {{ said.textContent = `Editing ${{window.edited = n}}` }}</script>"""
