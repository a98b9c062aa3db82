//! `animbake preview`, judged by decoding its pictures.

use animbake_fixtures::{Gltf, humanoid, morph};

use crate::project::{Project, arm, assert_has};

const LEFT: [u8; 3] = [255, 150, 64];
const RIGHT: [u8; 3] = [78, 174, 255];
const X_AXIS: [u8; 3] = [244, 88, 96];

struct Film {
    width: usize,
    height: usize,
    frames: Vec<Vec<u8>>,
    hundredths: u32,
}

impl Film {
    fn of(file: &Gltf, options: &str) -> Self {
        Self::drawn_in(&Project::built(file, ""), options)
    }

    fn drawn_in(project: &Project, options: &str) -> Self {
        project.run(0, &format!("preview arm.animblob -o clip.gif --skeleton{options}"));
        let mut options = gif::DecodeOptions::new();
        options.set_color_output(gif::ColorOutput::RGBA);
        let bytes = project.read("clip.gif");
        let decoder = options.read_info(&bytes[..]).unwrap();
        let (width, height) = (decoder.width().into(), decoder.height().into());
        let frames: Vec<_> = decoder.into_iter().map(Result::unwrap).collect();
        let hundredths = frames.iter().map(|frame| u32::from(frame.delay)).sum();
        Self {
            width,
            height,
            hundredths,
            frames: frames.into_iter().map(|f| f.buffer.into()).collect(),
        }
    }

    /// The columns and rows of a frame's pixels of one colour.
    fn find(&self, frame: usize, ink: [u8; 3]) -> (Vec<usize>, Vec<usize>) {
        let pixels =
            self.frames[frame].chunks(4).enumerate().filter(|(_, pixel)| pixel[..3] == ink);
        pixels.map(|(at, _)| (at % self.width, at / self.width)).unzip()
    }

    fn mean_x(&self, frame: usize, ink: [u8; 3]) -> usize {
        let columns = self.find(frame, ink).0;
        columns.iter().sum::<usize>() / columns.len()
    }
}

#[test]
fn a_gif_lasts_as_long_as_its_clip_and_keeps_a_runner_large_and_in_view() {
    let film = Film::of(&humanoid(), " --clip run");
    assert_eq!((film.frames.len(), film.hundredths), (15, 60));
    for frame in 0..15 {
        let (columns, rows) = film.find(frame, LEFT);
        assert!(columns.iter().all(|x| (8..film.width - 8).contains(x)));
        assert!(rows[rows.len() - 1] - rows[0] > film.height / 2, "frame {frame}");
    }
}

#[test]
fn a_characters_left_is_on_the_right_from_the_front_and_on_the_left_from_behind() {
    let [front, back] = [" --yaw 0", " --yaw -180"].map(|view| Film::of(&humanoid(), view));
    assert!(front.mean_x(0, LEFT) > front.mean_x(0, RIGHT) + 30);
    assert!(back.mean_x(0, LEFT) + 30 < back.mean_x(0, RIGHT));
}

#[test]
fn a_lone_node_is_seen_to_move_at_any_scale() {
    for scale in [0.01, 1.0, 100.0] {
        let mut file = Gltf::new();
        file.node("crate").s([scale; 3]);
        file.linear("slide", 0, "translation", &[0.0, 0.2], &[[0.0; 3], [2.0, 0.0, 0.0]]);
        let film = Film::of(&file, "");
        assert!(film.mean_x(4, X_AXIS) > film.mean_x(0, X_AXIS) + film.width / 2);
    }
}

#[test]
fn morph_weights_show_where_no_node_moves() {
    let film = Film::of(&morph(), "");
    // `stretch` is 0 at the start, and 1 a quarter of the way through.
    assert!(film.find(6, RIGHT).0.len() > film.find(0, RIGHT).0.len() + 500);
}

#[test]
fn a_long_clip_is_thinned_and_an_instant_has_one_frame() {
    let lasting = |times: &[f32]| {
        let mut file = Gltf::new();
        file.node("crate");
        file.linear("wait", 0, "scale", times, &vec![[0.0; 3]; times.len()]);
        let film = Film::of(&file, "");
        (film.frames.len(), film.hundredths)
    };
    assert_eq!(lasting(&[0.0, 600.0]), (250, 60_000));
    assert_eq!(lasting(&[0.0]).0, 1);
}

#[test]
fn a_contact_sheet_has_twelve_different_poses() {
    let project = Project::built(&humanoid(), "");
    assert_eq!(
        project.json(0, "preview arm.animblob --clip walk --skeleton -o out/walk.PNG")["frames"],
        12
    );
    let sheet = tiny_skia::Pixmap::decode_png(&project.read("out/walk.PNG")).unwrap();
    let (width, height) = (sheet.width() as usize, sheet.height() as usize);
    let mut cells = vec![Vec::new(); 12];
    for (at, _) in sheet.data().chunks(4).enumerate().filter(|(_, pixel)| pixel[..3] == LEFT) {
        let (x, y) = (at % width, at / width);
        cells[y * 2 / height * 6 + x * 6 / width].push(x % (width / 6));
    }
    assert!(cells.iter().all(|cell| cell.len() > 200));
    assert!(cells.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn wrong_requests_are_refused_and_overwrite_nothing() {
    let project = Project::built(&arm(0.5), "");
    assert_has(&project.run(2, "preview arm.animblob -o arm.glb").err, &[".png or .gif"]);
    assert_has(&project.run(2, "preview arm.animblob --clip raech -o a.png").err, &["\"reach\""]);
    project.run(2, "preview arm.animblob --yaw nan -o a.png");
    project.run(2, "check --html animbake.toml");
    project.run(2, "diff arm.animblob arm.animblob --html arm.animblob");
    project.run(0, "check");
}

#[test]
fn a_time_bar_shows_windows_and_footsteps_at_their_times() {
    const EVENT: [u8; 3] = X_AXIS;
    const FOOTSTEP: [u8; 3] = [104, 212, 116];
    let settings = "include = 'walk'\nfoot-contacts = 'foot_l'\n\
                    events = [{ name = 'all', time = 0, end = 1 }, { name = 'mid', time = 0.5, end = 0.75 }]";
    let film = Film::drawn_in(&Project::built(&humanoid(), settings), "");
    let top = Film::of(&humanoid(), " --clip walk").height;
    // The first and last column of an ink in one row of the bar.
    let span = |ink, row: usize| {
        let (columns, rows) = film.find(0, ink);
        let on_row = columns.into_iter().zip(rows).filter(|&(_, y)| y == top + 16 + 16 * row);
        let columns: Vec<f32> = on_row.map(|(x, _)| x as f32).collect();
        [columns[0] + 2.0, columns[columns.len() - 1] - 1.0]
    };
    let [start, end] = span(EVENT, 0);
    let seconds = |span: [f32; 2]| span.map(|x| (x - start) / (end - start));
    animbake_tests::assert_near(seconds(span(FOOTSTEP, 1)), [0.2, 0.2], 0.02);
    animbake_tests::assert_near(seconds(span(EVENT, 2)), [0.5, 0.75], 0.01);
}
