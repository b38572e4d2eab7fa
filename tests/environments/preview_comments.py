"""Sample comments, in the shapes that the preview hosts write."""

import base64
import json


def vercel(**projects):
    listed = [
        {
            "name": name,
            "previewUrl": "" if status == "FAILED" else f"{name}-git-cart.vercel.app",
            "nextCommitStatus": status,
            "inspectorUrl": f"https://vercel.com/acme/{name}/4kq",
        }
        for name, status in projects.items()
    ]
    encoded = base64.b64encode(json.dumps({"projects": listed}).encode()).decode()
    return f"[vc]: #c2ln=:{encoded}\nThe latest updates on your projects."


def netlify(sha):
    return f"""### <span aria-hidden="true">✅</span> Deploy Preview for *shop* ready!

|  Name | Link |
|:-:|------------------------|
|<span aria-hidden="true">🔨</span> Latest commit | {sha} |
|<span aria-hidden="true">🔍</span> Latest deploy log | https://app.netlify.com/sites/shop/1 |
|😎 Deploy Preview | [Open](https://deploy-preview-1--shop.netlify.app) |
"""


def pages_table(sha):
    return f"""<table><tr><td><strong>Latest commit:</strong> </td><td>
<code>{sha[:7]}</code>
</td></tr>
<tr><td><strong>Status:</strong></td><td>&nbsp;✅&nbsp; Deploy successful!</td></tr>
<tr><td><strong>Preview URL:</strong></td><td>
<a href='https://0a1b2c3d.shop.pages.dev'>https://0a1b2c3d.shop.pages.dev</a>
</td></tr>
<tr><td><strong>Branch Preview URL:</strong></td><td>
<a href='https://cart.shop.pages.dev'>https://cart.shop.pages.dev</a>
</td></tr>
</table>
"""


def pages(sha):
    return f"## Deploying shop with &nbsp;Cloudflare Pages\n\n{pages_table(sha)}"


def workers(sha):
    return f"""## Deploying Preview to Cloudflare

| Status | Deployment URL | Commit |
|-|-|-|
| ✅ Success [Logs](https://dash.cloudflare.com/1) | https://9f-shop.acme.workers.dev | {sha[:7]} |
| ✅ Success | https://11-shop.acme.workers.dev | 1111111 |
"""


RAILWAY = """<!-- railway-bot-comment-version=2 -->

| Service | Status | Web |
| :--- | :--- | :--- |
| shop | ✅ Success ([View Logs](https://railway.com/1)) | [Web](https://shop-pr-1.up.railway.app) |
| worker | ✅ Success ([View Logs](https://railway.com/2)) | |
"""

RENDER = """Your [Render](https://render.com) PR Server URL is https://shop-pr-1.onrender.com.

Follow its progress at https://dashboard.render.com/web/srv-1."""


def coolify(at="10:00"):
    return (
        "The preview deployment for **shop** is ready. 🟢\n\n"
        "[Open Preview](https://1.shop.example) | [Open Build Logs](https://coolify.example/1)\n\n"
        f"Last updated at: {at}"
    )


def bunnyshell(said="deployed"):
    return f"""### [Bunnyshell](https://www.bunnyshell.com) Preview Environment {said}

[Details](https://environments.bunnyshell.com/b/environment/aB3)

| Component | Endpoints |
|---|---|
| shop | https://shop-ab3.bunnyenv.com/<br />https://admin-ab3.bunnyenv.com/ |
"""
