# The guide's scripted agent. It asks one question, and gets one link wrong at first.
prompt=$(cat)
case $BOARD_TASK in
*/1)
    # After a question, the next prompt has the answer.
    answer=$(printf '%s\n' "$prompt" | sed -n 's/.* answer re [^:]*: //p')
    test -n "$answer" || exec board post question 'Do children travel free?' --to human
    echo "<p>A ticket is 9 euros. Do children travel free? $answer</p>" > fares.html
    echo 'The prices are listed.'
    ;;
*/2)
    echo '<p>The ferry leaves on the hour.</p>' > times.html
    echo 'The crossings are listed.'
    ;;
*/3)
    case $prompt in
    *'Broken link'*) page=times.html ;;
    *) page=timetable.html ;;
    esac
    echo "<a href=\"fares.html\">Fares</a> <a href=\"$page\">Times</a>" > index.html
    echo 'The front page links to both.'
    ;;
esac
