"""An attribute study, in which several appraisers judge the same parts several times."""
