// Only this page may post to GitHub, so the button on the page before leads through here.
document.querySelector("#manifest[data-send]")?.submit();
