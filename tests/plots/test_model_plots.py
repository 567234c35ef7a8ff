import io
from html import escape

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from podpls import CCA, PCA, PLS, POD, Monitor, cross_validate, datasets, plots
from podpls.assess.components import cross_validate_pca, parallel_analysis
from podpls.assess.limits import t2_limit
from podpls.preprocess import SNV, SavitzkyGolay

X, Y = datasets.ldpe("normal")
SPECTRA, FAT = datasets.tecator()
pca = PCA(3, scale=True).fit(X)
pls = PLS(3, scale=True, scale_y=True).fit(X, Y)


@pytest.fixture(scope="module")
def monitor():
    return Monitor(pca).fit(X)


def heights(ax):
    return [bar.get_height() for bar in ax.patches]


def words(texts):
    return [text.get_text() for text in texts]


def points(ax, i=0):
    return np.asarray(ax.collections[i].get_offsets())


def test_named_variables_are_bars():
    for ax, expected in [
        (plots.loadings(pca, 2), pca.loadings_[:, 1]),
        (plots.loadings(pls), pls.x_loadings_[:, :2].T.ravel()),
        (plots.weights(pls, [3]), pls.x_weights_[:, 2]),
        (plots.vip(pls), pls.vip_),
        (plots.coefficients(pls, response="Mw"), pls.coef_[2]),
        (plots.coefficients(pls, standardized=True), pls.coef_[0] * X.std()),
    ]:
        assert_allclose(heights(ax), expected)
        assert words(ax.get_xticklabels()) == list(X)


@pytest.mark.parametrize("spectra", [SPECTRA, SPECTRA.rename(columns=str)])
def test_spectra_are_lines_against_wavelength_after_a_pipeline(spectra):
    model = make_pipeline(SNV(), StandardScaler(), PLS(3)).fit(spectra, FAT)
    ax = plots.coefficients(model)
    assert_allclose(ax.lines[0].get_xydata().T, [SPECTRA.columns, model[-1].coef_])
    assert ax.get_xlabel() == "wavelength (nm)"


def test_spectra_are_coloured_by_class_or_by_value():
    ax = plots.spectra(SPECTRA, color_by=FAT > 20)
    assert len(ax.collections[1].get_segments()) == (FAT > 20).sum()
    assert_allclose(
        plots.spectra(SPECTRA, color_by=FAT).collections[0].get_array(), FAT
    )
    (curve,) = plots.spectra(SPECTRA.iloc[0]).collections[0].get_segments()
    assert_allclose(curve.T, [SPECTRA.columns, SPECTRA.iloc[0]])


def test_error_bars_are_jackknife_intervals():
    cv = cross_validate(pls, X, Y)
    bars = plots.coefficients(pls, cv, response=1).collections[0].get_segments()
    expected = 2 * stats.t.ppf(0.975, 9) * cv.coef_std(3)[1]
    assert_allclose([top[1] - bottom[1] for bottom, top in bars], expected)


@pytest.mark.parametrize("model", [pca, pls])
@pytest.mark.parametrize("rows", [X, datasets.ldpe()[0]])
def test_the_ellipse_is_the_models_and_rows_outside_are_named(model, rows):
    ax = plots.scores(model, rows, (1, 3))
    T, std = (
        model.transform(rows)[:, ::2],
        model.transform(X)[:, ::2].std(axis=0, ddof=1),
    )
    limit = t2_limit(50, 2, training=rows is X)
    assert_allclose(points(ax), T)
    assert_allclose([ax.patches[0].width, ax.patches[0].height], 2 * std * limit**0.5)
    assert ax.get_xlim()[1] > ax.patches[0].width / 2
    outside = rows.index[((T / std) ** 2).sum(axis=1) > limit]
    assert set(words(ax.texts)) == set(map(str, outside))


def test_a_biplots_points_times_its_arrows_rebuild_the_data():
    few = X.iloc[:, :4]
    model = PCA(2, scale=True).fit(few)
    ax = plots.biplot(model, few)
    rebuilt = points(ax) @ [ax.collections[1].U, ax.collections[1].V]
    expected = ((model.reconstruct(few) - few.mean().to_numpy()) / model.scale_).T
    expected = expected[[list(few).index(name) for name in words(ax.texts)]].T
    assert_allclose(rebuilt / rebuilt.std(), expected / expected.std())


@pytest.mark.parametrize("model", [pls, CCA().fit(X, Y)])
def test_the_inner_line_is_the_regression_of_u_on_t(model):
    ax = plots.u_against_t(model, X, Y, 2)
    t, u = ax.lines[0].get_data()
    assert_allclose(np.polyval(np.polyfit(*points(ax).T, 1), t), u)


def test_scree_and_energy_for_pca_and_pod():
    noise = parallel_analysis(X, scale=True, n_shuffles=5)
    data, level = plots.scree(pca, shuffled=noise).lines
    assert_allclose(data.get_ydata(), pca.explained_variance_)
    assert_allclose(level.get_ydata(), noise["shuffled"][:3])
    pod = POD(3).fit(SPECTRA)
    assert plots.scree(pod).get_xlabel() == "mode"
    curve = plots.cumulative_energy(pod).lines[0]
    assert_allclose(curve.get_ydata(), pod.energy_ratio_.cumsum())
    legend = plots.cumulative_energy(pca, target=0.99).get_legend()
    assert words(legend.get_texts()) == ["99% not reached"]


def test_validation_curves_mark_the_choice():
    cv = cross_validate(PLS(14, scale=True, scale_y=True), X, Y)
    curve, choice = plots.validation_curve(cv, response="Mn").lines
    assert_allclose(curve.get_ydata(), cv.rmse[:, 1])
    assert choice.get_xdata()[0] == cv.select()
    assert [
        line.get_ydata()[0] for line in plots.validation_curve(cv).lines[:5]
    ] == 5 * [1]
    error = cross_validate_pca(X, scale=True)
    assert plots.validation_curve(error).lines[1].get_xdata()[0] == error.argmin()


def test_two_sets_of_predictions_share_axes():
    ax = plots.predicted_against_reference(Y, pls.predict(X), response="Mn")
    assert plots.predicted_against_reference([1, 2], [[2], [3]], ax=ax) is ax
    assert_allclose(points(ax).T, [Y["Mn"], pls.predict(X)[:, 1]])
    assert_allclose(points(ax, 1), [[1, 2], [2, 3]])
    assert len({tuple(dots.get_facecolor()[0]) for dots in ax.collections}) == 2


def test_diagnostics_show_the_monitors_numbers(monitor):
    rows = datasets.ldpe("fault")[0]
    ax = plots.t2_against_q(monitor, rows)
    assert_allclose(points(ax, 1), monitor.check(rows).loc[53:, ["t2", "q"]])
    assert ax.lines[1].get_ydata()[0] == monitor.q_limit_
    assert plots.t2_against_q(monitor, 2 * rows).get_yscale() == "symlog"
    ax = plots.contributions(monitor, rows, 53, statistic="t2")
    assert_allclose(heights(ax), monitor.contributions(rows, "t2").loc[53])


@pytest.mark.filterwarnings("ignore:Glyph")  # Not every computer has a Chinese font.
@pytest.mark.parametrize("name", [r"$\cost$ <b>", "_hidden", "温度"])
def test_labels_stay_text(name):
    rows = X.iloc[:12, :3].set_axis([name, "b", "c"], axis=1)
    rows = rows.rename_axis(index=name)
    y = Y["Mn"][:12].rename(name)
    model, classes = PLS(2, scale=True).fit(rows, y), 6 * [name, "other"]
    drawn = [
        plots.coefficients(model),
        plots.scores(model, rows, color_by=classes),
        plots.biplot(model, rows, color_by=y + 0.5),
        plots.spectra(rows, ylabel=name),
        plots.residuals(y, model.predict(rows), label=name),
    ]
    for ax in drawn:
        with plt.rc_context({"svg.fonttype": "none"}):
            ax.figure.savefig(page := io.StringIO(), format="svg")
        assert f"{escape(name)}</text>" in page.getvalue()


def test_refusals(monitor):
    for call, error, message in [
        (lambda: plots.loadings(PCA()), NotFittedError, "fit first"),
        (lambda: plots.validation_curve(pls), TypeError, "cross_validate"),
        (lambda: plots.vip(pca), TypeError, "must be a PLS"),
        (lambda: plots.loadings(pca, 0), ValueError, "from 1 to 3"),
        (lambda: plots.scores(pca, X, (1, 1)), ValueError, "two different"),
        (lambda: plots.scores(pca, X, color_by=[1]), ValueError, "each of the 50"),
        (lambda: plots.scores(pca, X, color_by=Y["Mn"][::-1]), ValueError, "orders"),
        (lambda: plots.coefficients(pls, response="fat"), ValueError, "'Conv'"),
        (lambda: plots.contributions(monitor, X, 99), ValueError, "labelled 99"),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_the_legend_shows_no_rounding_error():
    fitted = PLS(5).fit(SPECTRA, FAT).predict(SPECTRA)
    for predicted, figures in [(fitted, ", bias 0,"), (FAT * 0.1 * 10, "RMSE 0, ")]:
        ax = plots.predicted_against_reference(FAT, predicted)
        assert figures in words(ax.get_legend().get_texts())[0]
    ax = plots.predicted_against_reference(FAT * 1e-20, (FAT + 2) * 1e-20)
    assert "bias 2e-20" in words(ax.get_legend().get_texts())[0]


def test_a_response_by_numpy_position():
    assert_allclose(
        heights(plots.coefficients(pls, response=np.int64(2))), pls.coef_[2]
    )


def test_names_hide_neither_each_other_nor_a_point():
    model = make_pipeline(SavitzkyGolay(11, 2, deriv=2), SNV(), PLS(8))
    with plt.style.context("podpls.plots.book"):
        ax = plots.t2_against_q(Monitor(model, alpha=0.01).fit(SPECTRA, FAT))
        ax.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(text) for text in ax.texts]  # Without leaders.
    dots = ax.transData.transform(np.vstack([points(ax, 0), points(ax, 1)]))
    assert len(boxes) >= 8
    assert [box.count_overlaps(boxes) for box in boxes] == len(boxes) * [1]
    assert not any(box.padded(2).count_contains(dots) for box in boxes)


def test_a_great_many_named_variables_are_one_artist():
    genes = pd.DataFrame(np.random.default_rng(0).normal(size=(10, 400)))
    genes = genes.add_prefix("gene ")
    model = PLS(2).fit(genes, genes["gene 0"])
    ax = plots.coefficients(model, cross_validate(model, genes, genes["gene 0"]))
    intervals, bars = (np.array(c.get_segments())[..., 1] for c in ax.collections)
    assert not ax.patches
    assert_allclose(bars[:, 1], model.coef_)
    assert_allclose(intervals.mean(axis=1), model.coef_, atol=1e-12)
