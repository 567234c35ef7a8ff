title: PCA, POD and PLS, derived and checked
author: The podpls authors
copyright: "2027"
exclude_patterns: [".*", _build, "**.ipynb_checkpoints"]

execute:
  # tools/extension.py fills this cache afresh in each build.
  execute_notebooks: cache
  stderr_output: warn

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

html:
  extra_footer: Text and figures under CC BY 4.0, code under the MIT licence.

latex:
  use_jupyterbook_latex: false

bibtex_bibfiles: [book/references.bib]

sphinx:
  recursive_update: true
  local_extensions:
    tools.extension: .
  config:
    # Listed in full to leave out sphinx_thebe, whose script fails on every page.
    extensions:
      - sphinx_togglebutton
      - sphinx_copybutton
      - myst_nb
      - jupyter_book
      - sphinx_comments
      - sphinx_external_toc
      - sphinx_design
      - sphinx_book_theme
      - sphinx_exercise
      - sphinx_proof
      - sphinxcontrib.bibtex
      - sphinx.ext.autodoc
      - numpydoc
      - tools.extension
    include_patterns: ["book/**"]
    language: en
    html_show_copyright: false
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_theme_options:
      # The theme's second search box disables the sidebar's button.
      navbar_persistent: []
      use_fullscreen_button: false
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: github-dark
    numfig_format: {figure: Figure %s}
    math_numfig: true
    # Summaries fetch each page, which a browser forbids for a book opened from disk.
    html_show_search_summary: false
    myst_heading_anchors: 3
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    togglebutton_hint: Show
    togglebutton_hint_hide: Hide
    bibtex_default_style: plain
    autodoc_default_options: {members: true, inherited-members: true}
    autodoc_member_order: bysource
    autodoc_typehints: none
    numpydoc_show_class_members: false
    toc_object_entries_show_parents: hide
