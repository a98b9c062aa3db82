//! The window: its frames, keys and mouse.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use wgpu::CurrentSurfaceTexture;
use winit::application::ApplicationHandler;
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use crate::camera::Camera;
use crate::model::Model;
use crate::render::{Gpu, Renderer};
use crate::stage::Stage;

pub const KEYS: &str = "Keys: 1 to 9 pick a state, Left and Right go through all, 0 mixes them, \
    Space pauses, Escape quits. Drag to orbit, and scroll to zoom.";

pub fn show(models: Vec<Model>, stage: Box<dyn Stage>, size: [u32; 2]) -> Result<()> {
    let events =
        EventLoop::new().ok().context("found no display; set DISPLAY, or give --png FILE")?;
    eprintln!("{KEYS}");
    for (key, state) in (1..=9).zip(stage.states()) {
        eprintln!("  {key}  {}", state.escape_debug());
    }
    let mut viewer = Viewer {
        camera: stage.camera(),
        models,
        stage,
        size,
        screen: None,
        last_frame: Instant::now(),
        paused: false,
        dragging: false,
        cursor: PhysicalPosition::default(),
        outcome: Ok(()),
    };
    events.run_app(&mut viewer)?;
    viewer.outcome
}

struct Viewer {
    models: Vec<Model>,
    stage: Box<dyn Stage>,
    camera: Camera,
    size: [u32; 2],
    screen: Option<Screen>,
    last_frame: Instant,
    paused: bool,
    dragging: bool,
    cursor: PhysicalPosition<f64>,
    outcome: Result<()>,
}

struct Screen {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    renderer: Renderer,
}

impl Viewer {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let size = PhysicalSize::<u32>::from(self.size);
        let attributes =
            Window::default_attributes().with_title(self.title()).with_inner_size(size);
        let window = Arc::new(events.create_window(attributes)?);
        let display = Box::new(events.owned_display_handle());
        let options = wgpu::InstanceDescriptor::new_with_display_handle_from_env(display);
        let instance = wgpu::Instance::new(options);
        let surface = instance.create_surface(window.clone())?;
        let gpu = Gpu::open(&instance, Some(&surface))?;

        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let format = formats.into_iter().find(wgpu::TextureFormat::is_srgb);
        let config = surface.get_default_config(&gpu.adapter, size.width, size.height);
        let (format, mut config) = format.zip(config).context("the window cannot show sRGB")?;
        (config.format, config.present_mode) = (format, wgpu::PresentMode::AutoVsync);
        let renderer = Renderer::new(gpu, format, &self.models, &*self.stage)?;
        self.screen.insert(Screen { window, surface, config, renderer }).configure();
        Ok(())
    }

    fn frame(&mut self) -> Result<()> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();

        self.stage.step(animbake::secs(if self.paused { 0.0 } else { elapsed.as_secs_f64() }))?;
        self.camera.target = self.stage.focus().unwrap_or(self.camera.target);

        match screen.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                let target = frame.texture.create_view(&Default::default());
                screen.renderer.draw(&mut *self.stage, &self.camera, &target);
                screen.window.pre_present_notify();
                screen.renderer.gpu.queue.present(frame);
            }
            CurrentSurfaceTexture::Outdated => screen.configure(),
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {
                // With no frame to wait for, the loop would spin.
                std::thread::sleep(std::time::Duration::from_millis(50));
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                bail!("the GPU lost the window; start the viewer again")
            }
        }
        screen.window.request_redraw();
        Ok(())
    }

    fn press(&mut self, key: &KeyEvent, events: &ActiveEventLoop) {
        let (wanted, last) = (self.stage.wanted(), self.stage.states().len().saturating_sub(1));
        match key.logical_key.as_ref() {
            Key::Named(NamedKey::Escape) => events.exit(),
            Key::Named(NamedKey::Space) => self.paused = !self.paused,
            Key::Named(NamedKey::ArrowRight) => {
                self.stage.ask(Some(wanted.map_or(0, |state| (state + 1) % (last + 1))));
            }
            Key::Named(NamedKey::ArrowLeft) => {
                self.stage.ask(Some(wanted.and_then(|state| state.checked_sub(1)).unwrap_or(last)));
            }
            Key::Character(text) => {
                if let Ok(digit) = text.parse::<usize>() {
                    self.stage.ask(digit.checked_sub(1));
                }
            }
            _ => {}
        }
        if let Some(screen) = &self.screen {
            screen.window.set_title(&self.title());
        }
    }

    fn title(&self) -> String {
        let state = self.stage.wanted().map_or("mixed", |state| &self.stage.states()[state]);
        format!("animbake: {}{}", state.escape_debug(), if self.paused { ", paused" } else { "" })
    }

    fn stop_on_error(&mut self, outcome: Result<()>, events: &ActiveEventLoop) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl Screen {
    /// Fits the surface to the window.
    fn configure(&mut self) {
        let (size, device) = (self.window.inner_size(), &self.renderer.gpu.device);
        let most = device.limits().max_texture_dimension_2d;
        self.config.width = size.width.clamp(1, most);
        self.config.height = size.height.clamp(1, most);
        self.surface.configure(device, &self.config);
        self.window.request_redraw();
    }
}

impl ApplicationHandler for Viewer {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let outcome = if self.screen.is_none() { self.open(events) } else { Ok(()) };
        self.stop_on_error(outcome, events);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(_) => self.screen.iter_mut().for_each(Screen::configure),
            WindowEvent::RedrawRequested => {
                let outcome = self.frame();
                self.stop_on_error(outcome, events);
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state.is_pressed() && !event.repeat =>
            {
                self.press(&event, events);
            }
            WindowEvent::MouseInput { button: MouseButton::Left, state, .. } => {
                self.dragging = state.is_pressed();
            }
            WindowEvent::CursorMoved { position, .. } => {
                let from = std::mem::replace(&mut self.cursor, position);
                if self.dragging {
                    let (x, y) = ((from.x - position.x) as f32, (position.y - from.y) as f32);
                    self.camera.orbit(x * 0.005, y * 0.005);
                }
            }
            WindowEvent::MouseWheel { delta, .. } => self.camera.zoom(match delta {
                MouseScrollDelta::LineDelta(_, notches) => notches,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / 40.0,
            }),
            _ => {}
        }
    }

    /// The surface must go before the event loop's connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}
