// The language in use, and the fixed words of body.html.

const LANGUAGES = { en: ENGLISH, zh: CHINESE };
const BROWSER_LANGUAGE = navigator.language.startsWith("zh") ? "zh" : "en";

let words = ENGLISH;

function useLanguage(language) {
  words = LANGUAGES[language];
  document.documentElement.lang = words.code;
  document.title = words.title;
  for (const element of findAll("[data-word]")) element.textContent = words[element.dataset.word];
  for (const element of findAll("[data-label]")) element.ariaLabel = words[element.dataset.label];
  for (const button of findAll("button[data-label]")) button.title = button.ariaLabel;
  find("#keys").replaceChildren(...Object.entries(words.keys)
    .flatMap(([keys, use]) => [html("dt", "", keys), html("dd", "", use)]));
}
