# The guide's check: every link must lead to a page.
for page in $(grep -ohs 'href="[^"]*' ./*.html | cut -d '"' -f 2); do
    test -f "$page" || { echo "Broken link: $page"; exit 1; }
done
