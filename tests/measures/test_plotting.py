import matplotlib

from biasly.pages.plotting import render_figure


def test_text_stays_text_whatever_the_users_matplotlib_settings():
    with matplotlib.rc_context({"text.usetex": True}):  # LaTeX would cache it in the home folder
        svg = render_figure(lambda figure: figure.suptitle("@bob paid $5 or $6"), 1, "svg")
    assert b">@bob paid $5 or $6</text>" in svg
